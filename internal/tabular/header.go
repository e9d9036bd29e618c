package tabular

// Header gives the names of a CSV file's columns, without reading it through.
func Header(options Options, file File) (names []string, err error) {
	t := &Table{options: options, places: map[string]int{}}
	in, err := t.open(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	for _, c := range t.columns {
		names = append(names, c.Name)
	}
	return names, nil
}
