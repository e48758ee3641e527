#!/bin/sh
# dokuwiki.sh PORT DIR: DokuWiki at http://127.0.0.1:PORT/, in the foreground. Login: admin / wend-test-password
# 157 pages (start, 6 topics, 150 entries). Planted: 6 links to missing pages, 6 to missing sections,
# and ships:copy, which repeats ships:e3 (158 in all).
# Requests are logged in DIR/access.log. Its update check and DNS look-ups are off.
# Packages: dokuwiki php-cli php-xml
set -eu
PORT=$1; mkdir -p "$2"; DIR=$(cd "$2" && pwd); W=$DIR/www
if [ ! -e "$DIR/ready" ]; then
  rm -rf "$W"; cp -rL /usr/share/dokuwiki "$W" 2>/dev/null || :
  rm -rf "$W/conf" "$W/inc/preload.php"; cp -rL /etc/dokuwiki "$W/conf" 2>/dev/null || :
  for d in pages attic media media_attic media_meta meta cache index locks tmp log; do mkdir -p "$W/data/$d"; done
  echo "<?php define('DOKU_CONF', '$W/conf/');" >"$W/inc/preload.php"
  echo "<?php \$conf['title']='Almanac'; \$conf['savedir']='$W/data'; \$conf['useacl']=1; \$conf['superuser']='@admin'; \$conf['updatecheck']=0; \$conf['dnslookups']=0;" >"$W/conf/local.php"
  printf '*\t@ALL\t1\n*\t@user\t8\n' >"$W/conf/acl.auth.php"
  echo "admin:$(printf wend-test-password | md5sum | cut -c1-32):Admin:admin@example.org:admin,user" >"$W/conf/users.auth.php"
  cd "$W/data/pages"; set -- birds ships rivers cheeses planets castles birds
  echo '====== Almanac ======' >start.txt
  while [ $# -gt 1 ]; do t=$1; shift; mkdir -p $t
    echo "  * [[$t:start|$t]]" >>start.txt
    printf '====== %s ======\n[[lost]] [[e1#nowhere]]\n' $t >$t/start.txt
    for i in $(seq 0 24); do
      echo "  * [[e$i]]" >>$t/start.txt
      printf '====== %s %s ======\nOf [[%s:start]].\n===== See also =====\n[[e%s]] [[e%s]] [[e%s#see_also]]\n' $t $i $t $(((i+1)%25)) $(((i*7+3)%25)) $(((i*11+5)%25)) >$t/e$i.txt
      [ $((i%5)) != 0 ] || echo "[[$1:e$i]]" >>$t/e$i.txt
    done
  done
  cp ships/e3.txt ships/copy.txt; echo '  * [[copy]]' >>ships/start.txt
  find . -name '*.txt' -exec touch -d 2020-01-01T12:00:00Z {} +
  php "$W/bin/indexer.php" -q >/dev/null 2>&1
  touch "$DIR/ready"
fi
exec php -S "127.0.0.1:$PORT" -t "$W" 2>>"$DIR/access.log"
