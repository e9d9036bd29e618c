{{/* Takes (list $ GLOB), and is a JSON array of the objects in those files, with the chart's labels. */}}
{{- define "dp.generated" -}}
{{- $ := first . }}
{{- $objects := list }}
{{- range $path, $_ := $.Files.Glob (last .) }}
{{- range $.Files.Get $path | splitList "---\n" }}
{{- with fromYaml . }}
{{- $_ := merge .metadata (dict "labels" (include "dp.labels" $ | fromYaml)) }}
{{- $objects = append $objects . }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $objects }}
{{- end }}
