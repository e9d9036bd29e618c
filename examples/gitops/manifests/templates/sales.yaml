apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata:
  name: shop.sales
spec:
  release: {version: 1}
  imports:
    - {id: shop/rules, version: 1}
  body: |
    SELECT placed_on, total FROM orders WHERE {{ template "rules.is_sale" . }}
