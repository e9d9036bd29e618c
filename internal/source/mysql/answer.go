package mysql

import (
	"errors"
	"slices"

	proto "github.com/go-mysql-org/go-mysql/mysql"
)

// errFileRequested is all that a server gets by asking for a file. Nothing here can open one.
var errFileRequested = errors.New("the server asked for a local file, which is never sent: write the rows with a node's output instead")

// answer is the start of a server's reply: the fields of rows that follow, or else what was done.
type answer struct {
	fields   []field
	affected int64
	warnings int
	more     bool
}

// field describes a column of rows.
type field struct {
	name     string
	charset  uint16
	length   int
	kind     byte
	flags    uint16
	decimals int
}

func (c *conn) receiveAnswer() (answer, error) {
	p, err := c.receive()
	switch {
	case err != nil:
		return answer{}, err
	case p[0] == proto.LocalInFile_HEADER:
		return answer{}, errFileRequested
	case p[0] != proto.OK_HEADER:
		fields, err := c.receiveFields()
		return answer{fields: fields}, err
	}
	p = p[1:]
	affected, _, status, warnings := p.length(), p.length(), uint16(p.fixed(2)), p.fixed(2)
	return answer{affected: int64(affected), warnings: int(warnings), more: status&proto.SERVER_MORE_RESULTS_EXISTS != 0}, nil
}

func (c *conn) receiveFields() (fields []field, err error) {
	for {
		p, err := c.receive()
		if err != nil || p.isEOF() {
			return fields, err
		}
		for range 4 { // catalog, database, table, original table
			p.text()
		}
		f := field{name: string(p.text())}
		p.text()   // original name
		p.length() // of the rest
		f.charset, f.length, f.kind = uint16(p.fixed(2)), int(p.fixed(4)), byte(p.fixed(1))
		f.flags, f.decimals = uint16(p.fixed(2)), int(p.fixed(1))
		if p == nil {
			return nil, errMalformed
		}
		fields = append(fields, f)
	}
}

// finish reads a whole reply, which for a CALL has several parts, and returns the last.
func (c *conn) finish(visit func(row payload)) (answer, error) {
	for {
		last, err := c.receiveAnswer()
		if err == nil && last.fields != nil {
			last, err = c.receiveRows(visit)
		}
		if err != nil || !last.more {
			return last, err
		}
	}
}

// receiveRows counts the rows as affected, which is so for a statement with RETURNING.
func (c *conn) receiveRows(visit func(row payload)) (answer, error) {
	for rows := int64(0); ; rows++ {
		p, err := c.receive()
		if err != nil {
			return answer{}, err
		}
		if p.isEOF() {
			done := endOfRows(p)
			done.affected = rows
			return done, nil
		}
		visit(p)
	}
}

func endOfRows(p payload) answer {
	p = p[1:]
	warnings, status := p.fixed(2), uint16(p.fixed(2))
	return answer{warnings: int(warnings), more: status&proto.SERVER_MORE_RESULTS_EXISTS != 0}
}

// run sends a statement of our own, for its effect.
func (c *conn) run(sql string) error {
	_, err := c.ask(sql)
	return err
}

// ask runs a query of our own, and returns its rows as text, with "" for NULL.
func (c *conn) ask(sql string) (rows [][]string, err error) {
	if err := c.command(proto.COM_QUERY, []byte(sql)); err != nil {
		return nil, err
	}
	_, err = c.finish(func(p payload) {
		const null = 0xfb
		var row []string
		for len(p) > 0 {
			if p[0] == null {
				row, p = append(row, ""), p[1:]
			} else {
				row = append(row, string(p.text()))
			}
		}
		rows = append(rows, row)
	})
	return rows, err
}

// prepared is a statement on the server. It goes when the session is reset.
type prepared struct {
	id uint32
	// parameters have the types that MySQL has derived from their places. MariaDB derives none.
	columns, parameters []field
}

func (c *conn) prepare(sql string) (prepared, error) {
	if err := c.command(proto.COM_STMT_PREPARE, []byte(sql)); err != nil {
		return prepared{}, err
	}
	p, err := c.receive()
	if err != nil {
		return prepared{}, err
	}
	p = p[1:]
	statement, columns, parameters := prepared{id: uint32(p.fixed(4))}, p.fixed(2), p.fixed(2)
	_, warnings := p.fixed(1), p.fixed(2)
	if parameters > 0 {
		statement.parameters, err = c.receiveFields()
	}
	if columns > 0 && err == nil {
		statement.columns, err = c.receiveFields()
	}
	if err == nil {
		// MySQL works out some constants now, and does not warn of them again.
		err = c.requireWhole(sql, int(warnings))
	}
	return statement, err
}

// refusal returns the server's error, if err is one.
func refusal(err error) *proto.MyError {
	refused, _ := errors.AsType[*proto.MyError](err)
	return refused
}

func refusedWith(err error, codes ...uint16) bool {
	refused := refusal(err)
	return refused != nil && slices.Contains(codes, refused.Code)
}
