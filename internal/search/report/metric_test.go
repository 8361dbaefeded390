package report

import (
	"strings"
	"testing"

	"example.com/sz/bisect"
)

func TestSharesHaveTheDigitsThatMeanSomething(t *testing.T) {
	for want, c := range map[string][2]float64{
		"61.2%":        {0.61234, 0},
		"-300%":        {-3, 0},
		"3e-07%":       {3e-9, 0},
		"61% ± 4%":     {0.61234, 0.04},
		"0% ± 20%":     {-0.001, 0.2},
		"61.2% ± 0.1%": {0.61234, 0.00001},
	} {
		if got := Share(c[0], c[1]); got != want {
			t.Errorf("%v is %q, want %q", c, got, want)
		}
	}
}

func TestTheChartHoldsEveryBarAndItsError(t *testing.T) {
	culprit := func(name string, effect float64) bisect.Culprit {
		return bisect.Culprit{Functions: []bisect.Function{{Name: name}}, Effect: effect, EffectError: 0.25}
	}
	page := &Page{Evidence: make([]Evidence, 2), Report: &bisect.Report{
		Culprits: []bisect.Culprit{culprit("f<int>", 1.5), culprit("g", -0.5)},
		Metric:   &bisect.Metric{Name: bisect.MetricTime, Noisy: true, Good: 2, Bad: 1.5, Gap: -0.5, Explained: 1},
	}}
	c := page.Chart().(chart)
	along, against := c.Bars[0], c.Bars[1]
	isInOrder := against.Low > 0 && against.Low < against.X && against.High < c.Zero && along.X == c.Zero &&
		c.Whole < along.Low && along.Low < along.X+along.Width && along.High < 100
	if !isInOrder {
		t.Errorf("%+v", c)
	}
	var html strings.Builder
	if err := page.Write(&html); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"25% faster", "<code>f&lt;int&gt;</code></a></td><td>150% ± 25%", `class="against"`} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
