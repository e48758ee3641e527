// Package promises has only tests. They hold each release to the earlier ones:
// to their exported names, commands and flags, and to the databases they wrote.
package promises
