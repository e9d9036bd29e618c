package calculator

import (
	"errors"
	"math/big"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

const maxPlaces = 100

var placesInput = Input{
	Name: "places", Type: datatype.Integer, check: between(-maxPlaces, maxPlaces),
	Description: "The digits to keep after the point. Below zero rounds to tens, hundreds and so on.",
}.or("2")

var numberKinds = []Kind{
	{
		Name: "round", Description: "A number rounded in decimal, so no digit is lost on the way.",
		Inputs: []Input{
			{Name: "value", Type: Number, Description: "The number."},
			placesInput,
			Input{
				Name: "mode", Type: datatype.String, Choices: []string{"half_up", "half_even", "half_down", "up", "down", "ceiling", "floor"},
				Description: "Which way to go. Up is away from zero, and down is toward it.",
			}.or(`"half_up"`),
		},
		Outputs: gives(Number),
		Example: example(`{"value": 2.345}`, "2.35"),
		compute: func(a arguments) ([]datatype.Value, error) {
			return one(Round(a.value("value").Rat(), a.integer("places"), a.choice("mode")))
		},
	},
	{
		Name: "percent_change", Description: "(current - previous) / previous × 100, rounded half up.",
		Inputs: []Input{
			{Name: "current", Type: Number, Description: "The new figure."},
			{Name: "previous", Type: Number, Description: "The figure to compare it with. Zero is an error."},
			placesInput,
		},
		Outputs: gives(Number),
		Example: example(`{"current": 110, "previous": 120}`, "-8.33"),
		compute: func(a arguments) ([]datatype.Value, error) {
			change, previous := a.value("current").Rat(), a.value("previous").Rat()
			if previous.Sign() == 0 {
				return nil, errors.New("previous is zero, and a change from zero has no percentage")
			}
			change.Sub(change, previous).Quo(change, previous).Mul(change, big.NewRat(100, 1))
			return one(Round(change, a.integer("places"), "half_up"))
		},
	},
}

// Round spells a number with so many digits after the point, by one of the modes of the round calculator.
func Round(number *big.Rat, places int, mode string) string {
	unit := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(places, -places))), nil))
	if places > 0 {
		unit.Inv(unit)
	}
	scaled := new(big.Rat).Quo(number, unit)
	units, rest := new(big.Int).QuoRem(scaled.Num(), scaled.Denom(), new(big.Int))
	sign := rest.Sign()
	half := rest.Lsh(rest, 1).CmpAbs(scaled.Denom())
	var away bool
	switch mode {
	case "half_up":
		away = half >= 0
	case "half_even":
		away = half > 0 || half == 0 && units.Bit(0) == 1
	case "half_down":
		away = half > 0
	case "up":
		away = true
	case "ceiling":
		away = sign > 0
	case "floor":
		away = sign < 0
	}
	if away {
		units.Add(units, big.NewInt(int64(sign)))
	}
	return scaled.SetInt(units).Mul(scaled, unit).FloatString(max(places, 0))
}
