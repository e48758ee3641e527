package cli

import "testing"

func TestByteSizeUnitsAndLimits(t *testing.T) {
	for text, want := range map[string]byteSize{
		"0": 0, "500": 500, "7 B": 7, "500kB": 500_000, "1.5 MB": 1_500_000,
		"2k": 2 << 10, "2Ki": 2 << 10, "32MiB": 32 << 20, "0.5G": 1 << 29, "1024g": 1 << 40,
	} {
		var got byteSize
		if err := got.Set(text); got != want || err != nil {
			t.Errorf("%q gave %d, %v, want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "MB", "-1", "1,5MB", "1ib", "1025G", "99999999999999999999"} {
		var got byteSize
		if err := got.Set(text); err == nil {
			t.Errorf("%q gave %d, want an error", text, got)
		}
	}
}
