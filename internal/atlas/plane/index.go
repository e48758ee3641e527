package plane

// An Index finds the points near a place. The zero value is ready for Reset.
type Index struct {
	origin        Point
	cell          float32
	columns, rows int
	starts        []int32
	points        []int32
}

// Reset indexes one or more points for searches within the given distance.
func (x *Index) Reset(points []Point, reach float32) {
	bounds := Bounds(points)
	// Larger cells for scattered points keep the table in proportion to their number.
	x.origin = bounds.Min
	x.cell = max(reach, bounds.Side()/Sqrt(8*float32(len(points))))
	x.columns, x.rows = int(bounds.Size().X/x.cell)+1, int(bounds.Size().Y/x.cell)+1
	x.starts = append(x.starts[:0], make([]int32, x.columns*x.rows+2)...)
	x.points = append(x.points[:0], make([]int32, len(points))...)
	for _, p := range points {
		column, row := x.locate(p)
		x.starts[row*x.columns+column+2]++
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	for i, p := range points {
		column, row := x.locate(p)
		next := &x.starts[row*x.columns+column+1]
		x.points[*next] = int32(i)
		*next++
	}
}

func (x *Index) locate(p Point) (column, row int) {
	column, row = int((p.X-x.origin.X)/x.cell), int((p.Y-x.origin.Y)/x.cell)
	return max(0, min(column, x.columns-1)), max(0, min(row, x.rows-1))
}

// Near returns lists that hold the indexes of all points within reach of p, and
// of some that are farther away.
func (x *Index) Near(p Point) (lists [3][]int32) {
	column, row := x.locate(p)
	left, right := max(column-1, 0), min(column+2, x.columns)
	for k := range lists {
		if r := row - 1 + k; r >= 0 && r < x.rows {
			lists[k] = x.points[x.starts[r*x.columns+left]:x.starts[r*x.columns+right]]
		}
	}
	return lists
}
