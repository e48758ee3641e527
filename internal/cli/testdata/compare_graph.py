"""compare_graph.py FOLDER SITE

Checks that networkx finds in SITE.graphml and SITE.gexf the rows of SITE.csv, and
the anchors that Python's own HTML parser finds between the pages of a flat FOLDER.
"""
import csv
import sys
from html.parser import HTMLParser
from pathlib import Path

import networkx

folder, site = Path(sys.argv[1]), sys.argv[2]
names = {path.name for path in folder.glob("*.html")}
anchors = set()


class Anchors(HTMLParser):
    def handle_starttag(self, tag, attrs):
        target = dict(attrs).get("href", "").partition("#")[0]
        if tag == "a" and target in names and target != source:
            anchors.add((source, target))


for source in names:
    Anchors().feed((folder / source).read_text(encoding="utf-8"))
assert len(anchors) > 10_000, len(anchors)

with open(site + ".csv", encoding="utf-8", newline="") as file:
    rows = {row["url"]: row for row in csv.DictReader(file)}
for graph in networkx.read_graphml(site + ".graphml"), networkx.read_gexf(site + ".gexf"):
    assert type(graph) is networkx.DiGraph and set(graph) == set(rows)
    for url, row in rows.items():
        assert {column: str(graph.nodes[url].get(column, "")) for column in row} == row, url
    pages = {url: url.rpartition("/")[2] for url, row in rows.items() if (row["state"], row["media_type"]) == ("ok", "text/html")}
    found = {(pages[a], pages[b]) for a, b, kind in graph.edges(data="kind") if kind == "anchor" and a != b and a in pages and b in pages}
    assert found == anchors, found ^ anchors
    print(len(pages), "pages,", len(found), "anchors")
