package plane

import (
	"math"

	"github.com/wend/wend/internal/parallel"
)

// A Field is a quantity sampled on a square grid, row by row.
type Field struct {
	Origin        Point   // where the first sample lies
	Step          float32 // the distance between samples
	Width, Height int
	Values        []float32
}

// NewField returns a field of zeros that covers an area.
func NewField(area Rect, step float32) *Field {
	f := Field{Origin: area.Min, Step: step, Width: int(area.Size().X/step) + 2, Height: int(area.Size().Y/step) + 2}
	return f.Blank()
}

// Blank returns a field of zeros on the same grid as f.
func (f Field) Blank() *Field {
	f.Values = make([]float32, f.Width*f.Height)
	return &f
}

// Place returns where a sample lies.
func (f *Field) Place(x, y int) Point {
	return Point{f.Origin.X + float32(x)*f.Step, f.Origin.Y + float32(y)*f.Step}
}

// Area returns the rectangle that the samples would cover as pixels.
func (f *Field) Area() Rect { return Rect{f.Origin, f.Place(f.Width-1, f.Height-1)}.Grow(f.Step / 2) }

// locate returns the sample above and left of p, and how far on p is towards
// the next ones. A point outside the field counts as on its edge.
func (f *Field) locate(p Point) (i int, right, down float32) {
	x, right := split((p.X-f.Origin.X)/f.Step, f.Width)
	y, down := split((p.Y-f.Origin.Y)/f.Step, f.Height)
	return y*f.Width + x, right, down
}

func split(v float32, samples int) (whole int, part float32) {
	switch {
	case v >= float32(samples-1):
		return samples - 2, 1
	case v > 0:
		return int(v), v - float32(int(v))
	}
	return 0, 0
}

// At interpolates the value at p.
func (f *Field) At(p Point) float32 {
	i, right, down := f.locate(p)
	v, w := f.Values, f.Width
	return (v[i]*(1-right)+v[i+1]*right)*(1-down) + (v[i+w]*(1-right)+v[i+w+1]*right)*down
}

// Deposit shares a mass among the four samples around p, as a density.
func (f *Field) Deposit(p Point, mass float32) {
	i, right, down := f.locate(p)
	mass /= f.Step * f.Step
	f.Values[i] += mass * (1 - right) * (1 - down)
	f.Values[i+1] += mass * right * (1 - down)
	f.Values[i+f.Width] += mass * (1 - right) * down
	f.Values[i+f.Width+1] += mass * right * down
}

// Fill sets every sample, on all cores, from its index and place.
func (f *Field) Fill(value func(i int, p Point) float32) *Field {
	parallel.Chunks(f.Height, 32, func(from, to int) {
		for y := from; y < to; y++ {
			for x := range f.Width {
				f.Values[y*f.Width+x] = value(y*f.Width+x, f.Place(x, y))
			}
		}
	})
	return f
}

// Blur smooths f in place with a Gaussian of deviation sigma, in map units.
// Beyond the edges, the field counts as zero.
func (f *Field) Blur(sigma float32) *Field {
	deviation := float64(sigma / f.Step)
	reach := int(math.Ceil(3.5 * deviation))
	kernel := make([]float32, 2*reach+1)
	sum := float32(0)
	for k := range kernel {
		kernel[k] = float32(math.Exp(-float64((k-reach)*(k-reach)) / (2 * deviation * deviation)))
		sum += kernel[k]
	}
	w := f.Width
	across := make([]float32, len(f.Values))
	parallel.Chunks(f.Height, 32, func(from, to int) {
		for y := from; y < to; y++ {
			for k := max(-reach, 1-w); k <= min(reach, w-1); k++ {
				addScaled(across[y*w+max(0, -k):y*w+min(w, w-k)], f.Values[y*w+max(0, k):], kernel[k+reach]/sum)
			}
		}
	})
	clear(f.Values)
	parallel.Chunks(f.Height, 32, func(from, to int) {
		for y := from; y < to; y++ {
			for k := max(-reach, -y); k <= min(reach, f.Height-1-y); k++ {
				addScaled(f.Values[y*w:(y+1)*w], across[(y+k)*w:], kernel[k+reach]/sum)
			}
		}
	})
	return f
}

func addScaled(sums, values []float32, factor float32) {
	for i, v := range values[:len(sums)] {
		sums[i] += v * factor
	}
}
