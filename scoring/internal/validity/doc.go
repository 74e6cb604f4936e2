// Package validity holds seeded simulations that put tables with known truths through scoring's public API.
//
//	go test ./scoring/internal/validity -v -timeout 0 -runs 2000
//
// With fewer than 2000 runs each claim is allowed its Monte Carlo error; from 2000 it must hold as stated.
package validity
