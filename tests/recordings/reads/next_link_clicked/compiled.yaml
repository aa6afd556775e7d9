# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_paged
  title: Read paged
  site: 127.0.0.1:8001
slots:
  query: {example: golden}
  page:
    type: integer
    description: Which page to begin with.
    minimum: 1.0
    maximum: 50.0
    optional: true
  pages:
    type: integer
    description: How many pages to gather, from the first. Without this or a start, the result is page 2.
    minimum: 1.0
    maximum: 50.0
    optional: true
operations:
- id: paged
  effect: read
  method: GET
  url: http://127.0.0.1:8001/paged
  query: {q: {slot: query}}
  headers: {accept-language: en-US}
outcome:
- {from: paged, format: html}
- {from: paged, css: div.cards}
- from: paged
  anyOf:
  - {css: div.card}
  - part: text
    pattern: (?i)\b(no|0|zero) (\w+ )?(results?|match|rows|records|items|hits|entries|products)|nothing|(not|n't) (match|find)|\bno (\w+ ){1,3}found
- from: paged
  css: input[name="q"]
  equals: {slot: query}
  code: wrong_answer
- from: paged
  each: div.card
  mentions: {slot: query}
  every: true
  control: {query: qzvxkwj}
  code: wrong_answer
- {from: paged, each: div.card, forbids: errors}
- {from: paged, each: div.card, forbids: notices, recheckExample: true}
result:
  from: paged
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
  jumps: true
  paging:
    by: link
    next: {css: 'a:lexbor-contains("Next")', attribute: href}
    start: {slot: page}
    count: {slot: pages}
    skip: 1
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - {action: goto, value: {concat: ['/paged?q=', {slot: query, via: [urlencode]}]}}
  - {action: click, role: link, name: Next}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_paged
  title: Read paged
  site: 127.0.0.1:8001
slots:
  query: {example: golden}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - {action: goto, value: {concat: ['/paged?q=', {slot: query, via: [urlencode]}]}}
  - {action: click, role: link, name: Next}
outcome:
- {from: visit, format: html}
- {from: visit, css: div.cards}
- from: visit
  part: text
  pattern: (?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$
  absent: true
  message: The page was still working. Try again.
- from: visit
  each: div.card
  mentions: {slot: query}
  every: true
  control: {query: qzvxkwj}
  code: wrong_answer
- {from: visit, each: div.card, forbids: errors}
- {from: visit, each: div.card, forbids: notices, recheckExample: true}
result:
  from: visit
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
