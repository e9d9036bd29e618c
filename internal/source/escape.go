package source

var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

// AppendEscaped appends a value as a field of tab-separated text, which COPY and LOAD DATA read alike.
func AppendEscaped(dst, value []byte) []byte {
	start := 0
	for i, c := range value {
		if escaped := escapes[c]; escaped != 0 {
			dst = append(append(dst, value[start:i]...), '\\', escaped)
			start = i + 1
		}
	}
	return append(dst, value[start:]...)
}
