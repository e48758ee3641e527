// Package storetest checks that a database engine meets package store's
// contract, as far as one worker can tell.
package storetest

import (
	"database/sql"
	"testing"
)

// An Engine makes databases for the suite.
type Engine struct {
	// New names a new database that holds nothing.
	New func(t testing.TB) string
	// SQL opens a database as a user's own client would.
	SQL func(name string) (*sql.DB, error)
}

// Run runs the suite.
func Run(t *testing.T, e Engine) {
	for name, test := range map[string]func(t *testing.T, name string){
		"Begin":           testBegin,
		"Outcome":         testOutcome,
		"Content":         testContent,
		"KeepContent":     testKeepContent,
		"KnownTargets":    testKnownTargets,
		"LongText":        testLongText,
		"RequeueRulings":  testRequeueAndRulings,
		"PruningRecords":  testPruningRecords,
		"Pages":           testPages,
		"ManyPages":       testManyPages,
		"Snapshot":        testSnapshot,
		"BreadthFirst":    testBreadthFirst,
		"DepthFirst":      testDepthFirst,
		"Windows":         testWindows,
		"Hosts":           testHosts,
		"Parked":          testParked,
		"Budget":          testBudget,
		"Moves":           testMoves,
		"MaxDepth":        testMaxDepth,
		"Settle":          testSettle,
		"Refresh":         testRefresh,
		"RefreshAtLimit":  testRefreshAtLimit,
		"RandomSites":     testRandomSites,
		"Views":           func(t *testing.T, name string) { testViews(t, name, e) },
		"CancelledCommit": testCancelledCommit,
	} {
		t.Run(name, func(t *testing.T) { test(t, e.New(t)) })
	}
}
