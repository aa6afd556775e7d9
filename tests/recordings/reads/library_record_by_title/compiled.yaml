# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: titled
  title: titled
  site: 127.0.0.1:8001
slots:
  value: {example: silent-river}
operations:
- id: t
  effect: read
  method: GET
  url: http://127.0.0.1:8001/t
  path: [{slot: value}]
outcome:
- {from: t, format: html}
- {from: t, css: article.book}
- from: t
  anyOf:
  - {css: h1, contains: {slot: value}}
  - {css: h1, equals: Silent River (no. 100), absent: true}
  code: wrong_answer
- from: t
  anyOf: [{part: url, contains: {slot: value}}, {css: h1, contains: {slot: value}}]
  code: wrong_answer
result:
  from: t
