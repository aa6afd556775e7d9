# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: record
  title: record
  site: 127.0.0.1:8001
slots:
  value: {example: "100"}
operations:
- id: books
  effect: read
  method: GET
  url: http://127.0.0.1:8001/books
  path: [{slot: value}]
outcome:
- {from: books, format: html}
- {from: books, css: article.book}
- {from: books, css: h1, contains: {slot: value}, code: wrong_answer}
result:
  from: books
