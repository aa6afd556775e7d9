# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: close_ticket
  title: close_ticket
  site: 127.0.0.1:8001
slots:
  ticket: {example: Lamp flickers}
operations:
- {id: tickets, effect: read, method: GET, url: 'http://127.0.0.1:8001/tickets'}
- id: close
  effect: write
  method: POST
  url: http://127.0.0.1:8001/close
  form: {csrf: {binding: csrf}, id: {binding: id}}
- id: tickets_2
  effect: read
  method: GET
  url: http://127.0.0.1:8001/tickets
bindings:
  csrf:
    from: tickets
    each: table > tbody > tr
    where: {css: 'td:nth-of-type(1)', equals: {slot: ticket}}
    css: '[name="csrf"]'
    attribute: value
    secret: true
  id:
    from: tickets
    each: table > tbody > tr
    where: {css: 'td:nth-of-type(1)', equals: {slot: ticket}}
    css: '[name="id"]'
    attribute: value
outcome:
- {from: tickets, format: html}
- {from: tickets_2, format: html}
- from: tickets_2
  each: table#tickets > tbody > tr
  allOf:
  - {css: 'td:nth-of-type(1)', equals: {slot: ticket}}
  - {css: 'td:nth-of-type(2)', equals: Closed}
  appears: changed
