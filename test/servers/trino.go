package servers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/onsi/gomega"
)

// newSchema waits for Trino to have started, and makes a schema in its memory catalog.
func (d Database) newSchema(t testing.TB, name string) Database {
	t.Helper()
	gomega.NewWithT(t).Eventually(func() ([]string, error) { return d.statement(t, "SELECT count(*) FROM tpch.tiny.region") }, "5m", "1s").Should(gomega.HaveLen(1))
	d.Run(t, "CREATE SCHEMA "+name)
	address := d.Address(t)
	address.Path = "/memory/" + name
	return Database{Server: Trino, URL: address.String()}
}

// post stands in for Trino's client, which is not packaged with it. No text in sql has a semicolon.
func (d Database) post(t testing.TB, sql string) (lines []string) {
	t.Helper()
	for one := range strings.SplitSeq(sql, ";") {
		printed, err := d.statement(t, one)
		if err != nil {
			t.Fatalf("trino: %v", err)
		}
		lines = append(lines, printed...)
	}
	return lines
}

type trinoPage struct {
	NextURI    string
	UpdateType string
	Data       [][]any
	Error      *struct{ Message string }
}

func (d Database) statement(t testing.TB, sql string) (lines []string, err error) {
	t.Helper()
	page := trinoPage{NextURI: "http://" + d.Address(t).Host + "/v1/statement"}
	for method := http.MethodPost; page.NextURI != ""; method, sql = http.MethodGet, "" {
		if page, err = d.fetch(t, method, page.NextURI, sql); err != nil {
			return nil, err
		}
		for _, row := range page.Data {
			if page.UpdateType == "" {
				lines = append(lines, strings.TrimPrefix(fmt.Sprintf(strings.Repeat("|%v", len(row)), row...), "|"))
			}
		}
	}
	return lines, nil
}

func (d Database) fetch(t testing.TB, method, url, sql string) (page trinoPage, err error) {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(sql))
	if err != nil {
		return page, err
	}
	catalog, schema, _ := strings.Cut(d.Address(t).Path[1:], "/")
	request.Header = http.Header{"X-Trino-User": {"reader"}, "X-Trino-Catalog": {catalog}, "X-Trino-Schema": {schema}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	if err = decoder.Decode(&page); err == nil && page.Error != nil {
		err = fmt.Errorf("%s", page.Error.Message)
	}
	return page, err
}
