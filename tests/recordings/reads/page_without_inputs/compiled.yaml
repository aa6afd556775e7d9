# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_about
  title: Read about
  site: 127.0.0.1:8001
operations:
- {id: about, effect: read, method: GET, url: 'http://127.0.0.1:8001/about'}
outcome:
- {from: about, format: html}
- {from: about, css: 'main, [role=main]'}
result:
  from: about
