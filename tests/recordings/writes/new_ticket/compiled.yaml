# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: new_ticket
  title: new_ticket
  site: 127.0.0.1:8001
slots:
  title: {example: Printer jam}
  priority: {example: High}
operations:
- {id: new, effect: read, method: GET, url: 'http://127.0.0.1:8001/tickets/new'}
- id: post_new
  effect: write
  method: POST
  url: http://127.0.0.1:8001/tickets/new
  form: {title: {slot: title}, priority: {binding: priority}, go: Save}
  prefill: {from: new, css: 'form:has([name="title"])'}
  additive: true
- {id: tickets, effect: read, method: GET, url: 'http://127.0.0.1:8001/tickets'}
bindings:
  priority:
    from: new
    each: select[name="priority"] option
    where: {equals: {slot: priority}}
    attribute: value
outcome:
- {from: new, format: html}
- from: new
  css: form:has([name="title"])
  message: The page lacks the form. This account may not be allowed to use it.
- from: new
  css: form:has([name="title"]):has([name="priority"])
  message: The form lacks a field that was filled.
- {from: post_new, css: 'form:has([name="title"])', absent: true, code: rejected}
- {from: tickets, format: html}
- from: tickets
  each: table#tickets > tbody > tr
  allOf: [{css: 'td:nth-of-type(1)', equals: {slot: title}}]
  appears: new
