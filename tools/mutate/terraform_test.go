package main

import "testing"

func TestOnLoopback(t *testing.T) {
	for endpoint, want := range map[string]bool{"http://127.0.0.1:5000": true, "http://[::1]:5000": true, "https://example.com": false, "": false} {
		if got := onLoopback(endpoint); got != want {
			t.Errorf("onLoopback(%q) = %v", endpoint, got)
		}
	}
}
