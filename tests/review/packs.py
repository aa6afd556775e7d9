"""Harnesses to change in a review's tests."""

from capabilities.review.listings import ChangedFiles, PackChange
from capabilities.review.packs import review_change

WRITE = """\
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata: {name: add_note, title: Add a note for Zoë, site: shop.example}
signIn: {origin: "https://shop.example", shows: {css: a.logout}}
slots:
  customer: {pattern: '^\\w+$'}
  text: {default: Hello}
operations:
  - id: find
    effect: read
    method: GET
    url: https://shop.example/api/customers
    query: {q: {slot: customer}}
    headers: {authorization: {secret: token}}
  - id: add
    effect: write
    method: POST
    url: https://shop.example/api/notes
    json:
      customerId: {binding: customer_id}
      body: {slot: text}
      public: 0
  - id: notes
    effect: read
    method: GET
    url: https://shop.example/api/notes
bindings:
  customer_id: {from: find, json: '$.results[0].id'}
guards:
  - {before: add, value: {binding: customer_id}, oneOf: [1, 2]}
outcome:
  - {from: find, each: '$.results[*]', fields: [id, name]}
  - {from: notes, format: json}
  - {from: notes, each: '$[*]', json: $.body, equals: {slot: text}, appears: new}
"""
READ = """\
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata: {name: search, title: Search, site: shop.example}
operations:
  - id: get
    effect: read
    method: GET
    url: https://shop.example/search
outcome:
  - {from: get, json: $.hits}
"""
WORKFLOW = """\
apiVersion: unbrowse/v1alpha1
kind: Workflow
metadata: {name: chain, title: Chain}
steps:
  - {id: find, capability: learned.shop.example.search}
"""


def findings(old, new):
    sides = (ChangedFiles(sources={"a.yaml": each.encode()} if each else {}) for each in (old, new))
    return review_change(PackChange(*sides, [])).findings


def edited(source, *replacements):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


def write_folder(folder, files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
