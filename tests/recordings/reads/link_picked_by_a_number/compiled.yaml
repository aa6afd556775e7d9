# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_page
  title: Read page
  site: 127.0.0.1:8001
slots:
  paper: {example: "3410"}
operations:
- {id: papers, effect: read, method: GET, url: 'http://127.0.0.1:8001/papers'}
- {id: follow_link, effect: read, method: GET, url: {binding: link}}
bindings:
  link:
    from: papers
    each: main > ul > li
    where: {pattern: ^Paper (.+) PDF$, equals: {slot: paper}}
    css: a
    attribute: href
outcome:
- {from: follow_link, fileType: application/pdf}
result:
  from: follow_link
  file: true
