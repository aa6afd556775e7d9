# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_goods
  title: Read goods
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: goods
  effect: read
  method: GET
  url: http://127.0.0.1:8001/goods
  path: [{slot: id}]
outcome:
- {from: goods, format: html}
- {from: goods, css: div.good}
- {from: goods, css: div.good > dl}
- {from: goods, part: url, contains: {slot: id}, code: wrong_answer}
- {from: goods, fields: [code, added_on], recheckExample: true}
result:
  from: goods
  items: {pairs: div.good > dl}
  schema:
    properties:
      items:
        description: array
        items: {properties: {code: {description: string}, added_on: {description: string}}}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_goods
  title: Read goods
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: data
  effect: read
  method: GET
  url: http://127.0.0.1:8001/goods
  path: [{slot: id}]
  embedded: ld+json
outcome:
- {from: data, format: json}
- {from: data, pattern: '^\s*\['}
- {from: data, anyOf: [{json: '$[*]["@type"]'}, {json: '$[*]', absent: true}]}
- {from: data, part: url, contains: {slot: id}, code: wrong_answer}
- {from: data, each: '$[*]', forbids: errors, recheckExample: true}
- {from: data, each: '$[*]', fields: ['@type', gtin], recheckExample: true}
result:
  from: data
  schema:
    properties:
      items:
        description: array
        items: {properties: {'@type': {description: string}, gtin: {description: string}}}
