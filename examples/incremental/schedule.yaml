# Apply this once the history is loaded.
apiVersion: datapipelines.dev/v1alpha1
kind: Schedule
metadata:
  name: orders-sync
spec:
  pipeline: {id: shop/orders_sync}
  cron: "*/15 * * * *"
  notify:
    urlSecretRef: {name: chat, key: uri}
