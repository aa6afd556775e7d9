# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_state
  title: Read state
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: data
  effect: read
  method: GET
  url: http://127.0.0.1:8001/state
  path: [{slot: id}]
  embedded: __STATE__
outcome:
- {from: data, format: json}
- {from: data, json: $.id}
- {from: data, json: $.id, equals: {slot: id}, code: wrong_answer}
- {from: data, forbids: errors, recheckExample: true}
- {from: data, each: $, fields: [id, name, code], recheckExample: true}
result:
  from: data
  schema:
    properties:
      id: {description: number}
      name: {description: string}
      code: {description: string}
