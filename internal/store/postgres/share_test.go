package postgres

import (
	"slices"
	"testing"
)

func TestFairShare(t *testing.T) {
	for _, c := range []struct {
		name       string
		held, room []int
		waiting    int
		want       []int
	}{
		{"nothing", []int{0, 0}, []int{9, 9}, 0, []int{0, 0}},
		{"one host stays put", []int{0, 1}, []int{9, 9}, 0, []int{0, 1}},
		{"one waits", []int{0, 0}, []int{9, 9}, 1, []int{1, 0}},
		{"nobody is left out", []int{2, 2, 1, 0}, []int{9, 9, 9, 9}, 0, []int{2, 1, 1, 1}},
		{"joiners", []int{0, 40, 0}, []int{99, 99, 99}, 0, []int{13, 14, 13}},
		{"one is full", []int{2, 0, 0}, []int{2, 99, 99}, 19, []int{2, 10, 9}},
		{"all are full", []int{1, 1}, []int{2, 5}, 100, []int{2, 5}},
	} {
		var fleet []member
		for i := range c.held {
			fleet = append(fleet, member{int64(i), c.held[i], c.room[i]})
		}
		var got []int
		for i := range fleet {
			got = append(got, fairShare(fleet, c.waiting, int64(i)))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
