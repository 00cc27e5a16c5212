package wal

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func syncData(file *os.File) error {
	return uninterrupted("sync", file, unix.Fdatasync)
}

// allocate makes the disk set aside a range of a file, where the file system can.
func allocate(file *os.File, from, to int64) error {
	err := uninterrupted("reserve space for", file, func(fd int) error { return unix.Fallocate(fd, 0, from, to-from) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func uninterrupted(op string, file *os.File, call func(fd int) error) error {
	for {
		if err := call(int(file.Fd())); err == nil {
			return nil
		} else if !errors.Is(err, unix.EINTR) {
			return &os.PathError{Op: op, Path: file.Name(), Err: err}
		}
	}
}

// writeEvents returns a file that becomes readable when path is written, or nil.
func writeEvents(path string) *os.File {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	if _, err := unix.InotifyAddWatch(fd, path, unix.IN_MODIFY); err != nil {
		_ = unix.Close(fd)
		return nil
	}
	return os.NewFile(uintptr(fd), "inotify")
}
