# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_notes
  title: Read notes
  site: 127.0.0.1:8001
slots:
  text: {example: xyz}
operations:
- id: notes
  effect: read
  method: POST
  url: http://127.0.0.1:8001/api/notes
  json: {customerId: 1, body: {slot: text}, q: {slot: text}}
outcome:
- {from: notes, format: json}
- {from: notes, pattern: '^\s*\['}
- {from: notes, anyOf: [{json: '$[*].body'}, {json: '$[*]', absent: true}]}
- from: notes
  each: $[*]
  mentions: {slot: text}
  every: true
  control: {text: qzvxkwj}
  code: wrong_answer
- {from: notes, each: '$[*]', forbids: errors}
- {from: notes, each: '$[*]', fields: [body], recheckExample: true}
result:
  from: notes
  schema:
    properties:
      items: {description: array, items: {properties: {body: {description: string}}}}
