//go:build !linux

package wal

import "os"

func syncData(file *os.File) error          { return file.Sync() }
func allocate(*os.File, int64, int64) error { return nil }
func writeEvents(string) *os.File           { return nil }
