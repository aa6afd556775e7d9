# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_export
  title: Read export
  site: 127.0.0.1:8001
slots:
  words: {example: Cobalt}
operations:
- id: export
  effect: read
  method: GET
  url: http://127.0.0.1:8001/export.csv
  query: {q: {slot: words}}
outcome:
- {from: export, fileType: text/plain}
- {from: export, pattern: '^name,code,'}
- {from: export, part: url, contains: {slot: words}, code: wrong_answer}
result:
  from: export
  file: true
