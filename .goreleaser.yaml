version: 2
project_name: wend

before:
  hooks:
    - go run ./internal/cli/manpages generated
    - sh -c 'gzip -9nf generated/man/*.1'

builds:
  - main: ./cmd/wend
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/wend/wend/internal/cli.packagedVersion={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - docs/*
      - { src: generated/man/*, dst: man, strip_parent: true }
      - { src: generated/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The wend maintainers
    homepage: https://github.com/wend/wend
    section: web
    description: |-
      retrieve, crawl, check and map URLs of any scheme
      Wend crawls sites into a link graph that survives any crash, finds the
      broken links, and draws the site as a map.
    recommends: [ca-certificates]
    suggests: ["chromium | chromium-browser | google-chrome-stable", git, fonts-noto-core]
    contents:
      - { src: generated/man/*, dst: /usr/share/man/man1/ }
      - { src: generated/completions/wend.bash, dst: /usr/share/bash-completion/completions/wend }
      - { src: generated/completions/_wend, dst: /usr/share/zsh/vendor-completions/_wend }
      - { src: generated/completions/wend.fish, dst: /usr/share/fish/vendor_completions.d/wend.fish }
      - { src: README.md, dst: /usr/share/doc/wend/README.md }
      - { src: docs/*, dst: /usr/share/doc/wend/docs/ }

changelog:
  disable: true
