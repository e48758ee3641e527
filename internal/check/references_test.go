package check

import (
	"strings"
	"testing"
)

// In each project, exactly the lines that say BROKEN have a broken link. An acute accent stands for a backquote.
var referencingProjects = map[string]string{
	"sphinx": `
-- .git/HEAD --
-- docs/conf.py --
extensions = ["myst_parser", "sphinx.ext.intersphinx", "sphinx.ext.autosummary"]
intersphinx_mapping = {"python": ("https://python.test/", None)}
html_additional_pages = {"contents": "contents.html"}
html_static_path = ["files"]
rst_epilog = """
.. _shop: https://kiln.test/
"""
-- docs/index.rst --
.. toctree::
   :glob:

   guide/*
   Notes <notes>
   genindex
   BROKEN

:ref:´Wedging´ :ref:´cones´ :ref:´python:tut´ :ref:´comparisons´ :ref:´fire_--pots´ :term:´slip´ shop_
:doc:´../guide/steps´ :doc:´api/kiln.fire´ ´a <guide/steps.html#wedge-the-clay>´_ ´b <_static/a.pdf>´_
´d <contents.html>´_
:ref:´wedgign´ BROKEN
:ref:´fire-pots´ BROKEN
:doc:´guide/stops´ BROKEN
´c <guide/steps.html#throw>´_ BROKEN
nowhere_ BROKEN

.. include:: ../CHANGES.rst
.. autosummary::
   :toctree: api
-- CHANGES.rst --
:doc:´notes´
:doc:´nodes´ BROKEN
-- docs/guide/steps.rst --
.. _wedging:

Wedge the clay
==============

.. _renamed:

Fire the pots
-------------

.. image:: /files/kiln.*
.. image:: BROKEN
.. glossary::

   Slip
      Wet clay.
-- docs/notes.md --
(cones)=
# Cones

[a](guide/steps.rst) [b](#wedging) [c](guide/steps) {ref}´wedging´ {doc}´index´

:::{figure-md} chart
:::

[e](#chart) [f](#library/os)

{doc}´steps´ BROKEN

[d](#throwing) BROKEN
-- docs/files/a.zip --
-- docs/files/kiln.svg --
`,
	"github": `
-- .git/HEAD --
-- book.adoc --
= Pots
:imagesdir: images

include::parts/one.adoc[]
-- parts/one.adoc --
== One

image:kiln.png[] <<parts/one#_one>> <<in-another-part>> link:../README.rst#q--a[]
image:oven.png[] BROKEN
-- README.rst --
Q & A
=====

´a <book.adoc#one>´_ :ref:´sphinx´
´b <book.adoc#two>´_ BROKEN
-- images/kiln.png --
`,
	"antora": `
-- antora.yml --
name: kiln
version: '1.0'
asciidoc:
  attributes:
    steps: guide:steps.adoc
ext:
  collector: {run: {command: make}}
nav:
- modules/ROOT/nav.adoc
- modules/guide/nav.adoc # BROKEN
-- modules/ROOT/nav.adoc --
* xref:index.adoc[]
* xref:guide:lost.adoc[] BROKEN
-- modules/ROOT/pages/index.adoc --
= Kiln

xref:guide:steps.adoc#_wedge[] xref:{steps}#cones[] xref:1.0@kiln:guide:former.adoc[] xref:glazes::ash.adoc[]
xref:{unset}.adoc[] image:guide:kiln.png[] xref:attachment$collected.pdf[] link:guide/steps.html[]
xref:lost/steps.adoc[] BROKEN
xref:{steps}#_throw[] BROKEN
<<cones>> BROKEN
-- modules/guide/pages/steps.adoc --
= Steps
:page-aliases: former.adoc

== Wedge

include::partial$cones.adoc[]

<<cones>> <<Wedge>> xref:ROOT:index.adoc[] xref:./steps.adoc[]
image:oven.png[] BROKEN
-- modules/guide/partials/cones.adoc --
[#cones]
<<_wedge>>
-- modules/guide/images/kiln.png --
`,
}

func TestGeneratorsThatResolveReferences(t *testing.T) {
	for name, project := range referencingProjects {
		t.Run(name, func(t *testing.T) { checkProject(t, name, strings.ReplaceAll(project, "´", "`")) })
	}
}
