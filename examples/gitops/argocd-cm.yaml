# Health checks for every kind. Merge this into Argo CD's own ConfigMap:
#   kubectl patch configmap argocd-cm -n argocd --patch-file argocd-cm.yaml
data:
  resource.customizations: |
    "datapipelines.dev/*":
      health.lua: |
        if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
          return {status = "Progressing", message = "waiting for the manager"}
        end
        local health = {status = "Progressing", message = ""}
        for _, condition in ipairs(obj.status.conditions or {}) do
          if condition.type == "Stalled" and condition.status == "True" then
            return {status = "Degraded", message = condition.message}
          end
          if condition.type == "Ready" then
            health.message = condition.message
            if condition.status == "True" then
              health.status = "Healthy"
            end
          end
        end
        return health
