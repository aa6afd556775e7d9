# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_wiki
  title: Read wiki
  site: 127.0.0.1:8001
slots:
  title: {example: Silent River}
operations:
- id: wiki
  effect: read
  method: GET
  url: http://127.0.0.1:8001/wiki
  query: {id: {concat: ['book:', {slot: title, via: [underscores]}]}}
  headers: {accept-language: en-US}
outcome:
- {from: wiki, format: html}
- {from: wiki, css: article.book}
- from: wiki
  anyOf:
  - {css: h1, contains: {slot: title}}
  - {css: h1, equals: Silent River (no. 100), absent: true}
  code: wrong_answer
- from: wiki
  anyOf: [{part: url, contains: {slot: title}}, {css: h1, contains: {slot: title}}]
  code: wrong_answer
result:
  from: wiki
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/wiki?id=book:', {slot: title, via: [underscores, urlencode]}]}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_wiki
  title: Read wiki
  site: 127.0.0.1:8001
slots:
  title: {example: Silent River}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/wiki?id=book:', {slot: title, via: [underscores, urlencode]}]}
outcome:
- {from: visit, format: html}
- {from: visit, css: article.book}
- from: visit
  part: text
  pattern: (?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$
  absent: true
  message: The page was still working. Try again.
- from: visit
  anyOf:
  - {css: h1, contains: {slot: title}}
  - {css: h1, equals: Silent River (no. 100), absent: true}
  code: wrong_answer
result:
  from: visit
