// Command dp is the command line of Datapipelines, and each of its pods.
package main

import (
	"os"

	"github.com/datapipelines-dev/datapipelines/internal/cli"
)

func main() { os.Exit(cli.Main()) }
