package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// fileFlags are those of a command that works on manifests.
type fileFlags struct {
	paths       []string
	datasources []string
}

func (f *fileFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, "a `file` or folder of manifests, or - for standard input; may be repeated")
	cmd.Flags().StringArrayVar(&f.datasources, "datasource", nil, "define or override a Datasource, as `NAME=URL`; may be repeated")
}

// read returns the manifests, and the datasources' URLs by name.
func (f *fileFlags) read(stdin io.Reader) (*manifest.Set, map[string]string, error) {
	urls := map[string]string{}
	for _, flag := range f.datasources {
		// No message repeats the flag, which may hold a password.
		name, url, _ := strings.Cut(flag, "=")
		if name == "" || name == v1alpha1.Scratch || strings.Contains(name, ":") || url == "" {
			return nil, nil, invalidInput{errors.New("--datasource takes NAME=URL, such as pg-prod=postgres://user@host/database")}
		}
		if _, known := manifest.DialectOf(url); !known {
			return nil, nil, invalidInput{fmt.Errorf("--datasource %s: the URL must start with postgres://, mysql://, trino:// or s3://, or be sqlite:PATH, duckdb:PATH or lake:PATH", name)}
		}
		if _, repeated := urls[name]; repeated {
			return nil, nil, invalidInput{fmt.Errorf("--datasource %s is given twice", name)}
		}
		urls[name] = url
	}
	set, err := manifest.Read(f.paths, stdin)
	if err != nil {
		return nil, nil, invalidInput{err}
	}
	return set, urls, nil
}

// refuse prints problems a line each, as compilers do, and returns the error that sums them up.
func refuse(w io.Writer, problems []manifest.Problem) error {
	for _, problem := range problems {
		fmt.Fprintln(w, result.Printable(problem.String()))
	}
	return invalidInput{errors.New(count(len(problems), "problem"))}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
