# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_articles
  title: Read articles
  site: 127.0.0.1:8001
slots:
  id: {example: "100"}
operations:
- id: articles
  effect: read
  method: GET
  url: http://127.0.0.1:8001/articles
  path: [{slot: id}]
outcome:
- {from: articles, format: html}
- {from: articles, css: 'main, [role=main]'}
- {from: articles, part: url, contains: {slot: id}, code: wrong_answer}
result:
  from: articles
