package jinja_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

func render(text string) (jinja.Output, error) {
	template, err := jinja.Parse(text)
	if err != nil {
		return jinja.Output{}, err
	}
	return template.Render(jinja.NewDict("later", jinja.NewUnknown("later"), "shared", jinja.Freeze(jinja.NewList(1))))
}

// The right side of each is what Jinja 3.1 gives, with its extensions do and loopcontrols.
var asJinja = [][2]string{
	{`a {#- note -#} b {{- 1 -}} c {%- raw %}{{ x }}{% endraw -%} d`, `ab1c{{ x }}d`},
	{`{{ 'a' 'b' ~ 1 + 2 * 3 if false else 7 // 2 }} {{ -7 % 3 }} {{ 7 / 2 }} {{ 2 ** 10 }} {{ 4 / 2 }} {{ 1_000 }}`, `3 2 3.5 1024 2.0 1000`},
	{`{{ [1, 'a', none, true, (1,), (1, 2), {'k': {'l': 1.50}}] }}`, `[1, 'a', None, True, (1,), (1, 2), {'k': {'l': 1.5}}]`},
	{`{{ 1 < 2 < 3 }} {{ 3 > 2 > 2 }} {{ 1 == 1.0 }} {{ 'b' not in 'abc' }} {{ not 1 in [2] }} {{ [1] == [1] }}`, `True False True False True True`},
	{`{{ '' or 'x' }} {{ 0 and 1 }} {{ missing | default('d') }} {{ none | default('d') }} {{ '' | default('d', true) }} [{{ 1 if false }}]`, `x 0 d None d []`},
	{`{{ '\d+\n' | length }} {{ "it's" }} {{ 'a\'b' }} {{ ["it's"] }}`, `4 it's a'b ["it's"]`},
	{`{{ 'héllo'[1:3] }} {{ [1, 2, 3][::-1] }} {{ [1, 2, 3][-1] }} {{ 'abc'[:-1] }} {{ [1, 2, 3][5:] }} {{ [[1]].0[0] }}`, `él [3, 2, 1] 3 ab [] 1`},
	{`{% for k, v in {'b': 1, 'a': 2}.items() %}{{ loop.index }}{{ k }}{{ v }}{{ ',' if not loop.last }}{% endfor %}`, `1b1,2a2`},
	{`{% for i in range(9) if i is odd %}{% if i == 3 %}{% continue %}{% elif i > 5 %}{% break %}{% endif %}{{ i }}/{{ loop.length }} {% endfor %}`, `1/4 5/4 `},
	{`{% for i in [] %}x{% else %}none{% endfor %} {% for i in range(5, 0, -2) %}{{ loop.cycle('a', 'b') }}{{ i }}{% endfor %}`, `none a5b3a1`},
	{`{% set x = 1 %}{% for i in [1, 2] %}{% set x = x + i %}{{ x }}{% endfor %}{{ x }}`, `231`},
	{`{% set n = namespace(sum=0) %}{% for i in [1, 2] %}{% set n.sum = n.sum + i %}{% endfor %}{{ n.sum }}`, `3`},
	{`{% set a, b = 1, 2 %}{% set c | trim | upper %} x{{ b }} {% endset %}{{ a }}{{ c }}{% with a = 5 %}{{ a }}{% endwith %}{% filter lower %}Q{% endfilter %}`, `1X25q`},
	{`{% set l = [3] %}{% do l.append(1) %}{% do l.extend([2, 5]) %}{% do l.insert(0, 9) %}{% do l.remove(5) %}{{ l.pop() }}{{ l }}{{ l + [0] * 2 }}`, `2[9, 3, 1][9, 3, 1, 0, 0]`},
	{`{% set d = {'a': 1} %}{% do d.update({'b': 2}, c=3) %}{{ d.pop('a') }}{{ d.setdefault('b', 0) }}{{ d.get('z', 'no') }}{{ d }}{{ 'b' in d }}`, `12no{'b': 2, 'c': 3}True`},
	{`{% macro m(a, b=a ~ '!') %}{{ a }}{{ b }}{{ varargs | list }}{{ kwargs }}{% endmacro %}{{ m('x') }}{{ m(*[1, 2, 3], **{'k': 4}) }}`, `xx![]{}12[3]{'k': 4}`},
	{`{% macro wrap() %}({{ caller(2) }}){% endmacro %}{% call(n) wrap() %}{{ n }}{% endcall %}`, `(2)`},
	{`{% macro f(n) %}{{ n }}{% if n %}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(2) }}`, `210`},
	{`{{ ['b', 'A', 'c', 'a'] | sort }}{{ ['b', 'B', 'a'] | unique | list }}{{ [3, 1] | min }}{{ [1, 2] | sum }}{{ {'b': 1, 'a': 2} | dictsort }}`, `['A', 'a', 'b', 'c']['b', 'a']13[('a', 2), ('b', 1)]`},
	{`{% set rows = [{'n': 'X', 'on': true}, {'n': 'Y', 'on': false}] %}{{ rows | selectattr('on') | map(attribute='n') | map('lower') | join('+') }}{{ rows | rejectattr('n', 'in', ['X']) | join(',', attribute='n') }}`, `xY`},
	{`{{ ' a b '.strip().split() }}{{ 'a,b,c'.split(',', 1) }}{{ '-'.join(['x', 'y']).upper() }}{{ 'ab'.startswith(('x', 'a')) }}{{ '7'.zfill(3) }}{{ 'a_b'.replace('_', ' ').title() }}`, `['a', 'b']['a', 'b,c']X-YTrue007A B`},
	{`{{ '{} {n} {{}} {:02d}'.format('a', 5, n='b') }} {{ '%s=%03d%%' % ('x', 7) }} {{ '%.2f' | format(1.5) }}`, `a b {} 05 x=007% 1.50`},
	{`{{ '12' | int + 1 }} {{ 'x' | int }} {{ '1.5' | float }} {{ 2.567 | round(1) }} {{ -3 | abs }} {{ [1, 2] | last }} {{ {'a': [1, none]} | tojson }}`, `13 0 1.5 2.6 3 2 {"a": [1, null]}`},
	{`{{ x is defined }}{{ none is none }}{{ 'a' is string and [] is iterable }}{{ 6 is divisibleby 3 }}{{ {} is not mapping }}{{ 1 is in [1] }}`, `FalseTrueTrueTrueFalseTrue`},
}

func TestWhatIsKnownIsRenderedAsJinjaDoes(t *testing.T) {
	for _, c := range asJinja {
		output, err := render(c[0])
		NewWithT(t).Expect(output, err).To(Equal(jinja.Output{Text: c[1]}), c[0])
	}
}

func TestReturnGivesAMacroItsValue(t *testing.T) {
	output, err := render(`{% macro m() %}x{% for i in [1, 2] %}{{ return([i]) }}{% endfor %}y{% endmacro %}{{ m()[0] + 1 }}!`)
	NewWithT(t).Expect(output.Text, err).To(Equal("2!"))
}

func TestWhatIsUnknownStaysSoAndWhatDependsOnItIsReported(t *testing.T) {
	visible := strings.NewReplacer(jinja.OpaqueStart, "<", jinja.OpaqueEnd, ">", jinja.OpaqueQuote, "'")
	for _, c := range []struct {
		template, text string
		assumed        bool
	}{
		{`{{ pkg.cents('amount', scale=2) | trim }}`, `<cents('amount', 2)>`, false},
		{`{{ 'day_' ~ later.strftime('%d')[0] }}`, `day_<later()>`, false},
		{`{% if later > 1 %}a{% else %}b{% endif %}`, `a`, true},
		{`{% if later and false %}a{% else %}b{% endif %}`, `b`, false},
		{`{% for c in later %}{{ c.name }}{{ ',' if not loop.last }}{% endfor %}`, `__each__c`, true},
	} {
		g := NewWithT(t)
		output, err := render(c.template)
		g.Expect(visible.Replace(output.Text), err).To(Equal(c.text))
		g.Expect(output.Assumed != nil).To(Equal(c.assumed), c.template)
	}
}

func TestCallsAreListedWhetherOrNotTheyAreMade(t *testing.T) {
	g := NewWithT(t)
	template, err := jinja.Parse(`{% if false %}{{ ref('a') }}{{ pkg.m(x) }}{% endif %} {%- macro m() %}{{ ref('b') }}{% endmacro -%} `)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(template.Mentions).To(Equal([]jinja.Mention{{Name: "ref", Args: &jinja.Args{Positional: []any{"a"}}}, {Name: "pkg.m"}}))
	g.Expect(template.Macros[0].Mentions).To(HaveLen(1))
	g.Expect(template.Macros[0].Text).To(Equal(`{%- macro m() %}{{ ref('b') }}{% endmacro -%}`))
}

func TestAFaultNamesItsLineAndNoTemplateRunsAway(t *testing.T) {
	const turns = "{% for i in range(900000) %}"
	for template, message := range map[string]string{
		"a\n{% if x %}\n":     "line 3: {% endif %} is missing",
		"\n{% set a.b = 1 %}": "line 2: a is no namespace()",
		"\n{{ 1 +":            "line 2: the tag is never closed",
		"{% include 'x' %}":   "{% include %} is not expected here",
		"{% macro m() %}\n{{ 1 / 0 }}{% endmacro %}{{ m() }}":                                           "in the macro m, line 2",
		"{% do shared.append(2) %}":                                                                     "cannot be changed",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}":                                               "nested more than",
		"{% set l = [] %}{% do l.append(l) %}{{ l }}":                                                   "nested more than",
		"{{ " + strings.Repeat("(", 5000) + " }}":                                                       "nested more than",
		"{{ 'x' * 10 ** 12 }}":                                                                          "too much",
		"{{ range(10 ** 12) }}":                                                                         "too much",
		"{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}":                  "too much",
		turns + strings.Repeat("x{##}", 9999) + "{% endfor %}":                                          "too much",
		turns + "{% filter lower" + strings.Repeat("|d(1,2,3)", 900) + " %}{% endfilter %}{% endfor %}": "too much",
		turns + "{% call f(" + strings.Repeat("n=1,", 9999) + ") %}{% endcall %}{% endfor %}":           "too much",
		turns + "{% set s | d(" + strings.Repeat("1,", 9999) + ") %}{% endset %}{% endfor %}":           "too much",
		turns + "{% set " + strings.Repeat("a,", 9999) + "a = later %}{% endfor %}":                     "too much",
		turns + "{% if ('' | attr(i))() %}{% endif %}{% endfor %}":                                      "too much",
		turns + "{% do " + strings.Repeat("long", 9999) + "() %}{% endfor %}":                           "too much",
		"{% set n = dict() %}" + turns + "{% set n.u = n.u.more %}{% do n.u() %}{% endfor %}":           "too much",
		"{% set s = 'x' %}" + strings.Repeat("{% set s = s ~ s %}", 60):                                 "too much",
		"{% set l = [] %}" + strings.Repeat("{% set l = [l, l] %}", 60) + "{{ l == l }}":                "too much",
	} {
		_, err := render(template)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(message)), "%.80s", template)
	}
}

func TestNoTemplateCrashes(t *testing.T) {
	words := []string{"later", "none", "range", "-1"}
	for _, c := range asJinja {
		words = append(words, strings.Fields(c[0])...)
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, c := range asJinja {
			parts := strings.Split(c[0], " ")
			parts[rapid.IntRange(0, len(parts)-1).Draw(t, "at")] = rapid.SampledFrom(words).Draw(t, "word")
			if _, err := render(strings.Join(parts, " ")); err != nil && !strings.Contains(err.Error(), "line ") {
				t.Fatalf("%v names no line", err)
			}
		}
	})
}
