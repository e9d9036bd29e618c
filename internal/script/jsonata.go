package script

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/charmap"
)

//go:generate ../../hack/jsonata jsonata

//go:embed jsonata/jsonata.min.js
var library string

// loadJSONata gives the library the two functions that it looks for in a browser's window.
func (s *sandbox) loadJSONata() error {
	loader, err := s.vm.RunScript("jsonata", "(window => {"+library+"\n;return window.jsonata})")
	if err != nil {
		return err
	}
	load, _ := goja.AssertFunction(loader)
	loaded, err := load(goja.Undefined(), s.object([]member{{"btoa", s.vm.ToValue(btoa)}, {"atob", s.vm.ToValue(atob)}}))
	s.jsonata, _ = goja.AssertFunction(loaded)
	return err
}

func btoa(text string) (string, error) {
	bytes, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return "", errors.New("$base64encode takes only the characters of Latin-1")
	}
	return base64.StdEncoding.EncodeToString(bytes), nil
}

func atob(text string) (string, error) {
	bytes, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return "", err
	}
	return charmap.ISO8859_1.NewDecoder().String(string(bytes))
}

func (s *sandbox) compileJSONata(body string) (function, error) {
	if s.jsonata == nil {
		if err := s.loadJSONata(); err != nil {
			return nil, err
		}
	}
	compiled, err := s.jsonata(goja.Undefined(), s.vm.ToValue(body))
	if err != nil {
		return nil, thrown(err)
	}
	expression := compiled.ToObject(s.vm)
	assign, _ := goja.AssertFunction(expression.Get("assign"))
	evaluate, _ := goja.AssertFunction(expression.Get("evaluate"))
	if _, err := assign(expression, s.vm.ToValue("reject"), s.vm.Get("reject")); err != nil {
		return nil, err
	}
	return func(input goja.Value) (goja.Value, error) {
		result, err := evaluate(expression, input)
		if err != nil {
			return nil, thrown(err)
		}
		// The library is asynchronous, but has nothing to wait for, so the promise is settled by now.
		promise := result.Export().(*goja.Promise)
		if promise.State() != goja.PromiseStateFulfilled {
			return nil, errors.New(said(promise.Result()))
		}
		return promise.Result(), nil
	}, nil
}
