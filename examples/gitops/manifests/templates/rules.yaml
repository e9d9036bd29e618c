# What the whole shop means by a sale. After a change here, run dp bump.
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata:
  name: shop.rules
spec:
  release: {version: 1}
  library: true
  body: |
    {{ define "is_sale" }}status = 'paid'{{ end }}
