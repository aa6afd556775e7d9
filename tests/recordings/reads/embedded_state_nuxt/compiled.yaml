# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_nuxt
  title: Read nuxt
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: data
  effect: read
  method: GET
  url: http://127.0.0.1:8001/nuxt
  path: [{slot: id}]
  embedded: __NUXT_DATA__
outcome:
- {from: data, format: json}
- {from: data, json: $.data.id}
- {from: data, json: $.data.id, equals: {slot: id}, code: wrong_answer}
- {from: data, each: $.data, forbids: errors, recheckExample: true}
- {from: data, each: $.data, fields: [id, name, code], recheckExample: true}
result:
  from: data
  json: $.data
  schema:
    properties:
      id: {description: number}
      name: {description: string}
      code: {description: string}
