package store

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// fakeDisk is a file system that promises no more than POSIX does. File
// contents and directory entries each reach the platter when they are synced,
// and until then they may or may not, in any order.
type fakeDisk struct {
	mu   sync.Mutex
	root *node

	// intercept runs before each operation that changes or syncs something,
	// without the lock, and can fail it. Set it only while the store is at rest.
	intercept func(operation, path string) error

	written, bytesRead, filesOpened, openNow int
}

type node struct {
	data, syncedData []byte // never modified in place
	modified         time.Time

	entries, syncedEntries map[string]*node // nil in a file
	// history holds what each name has pointed to since the last sync, nil included.
	history map[string][]*node
}

func newDirectory() *node {
	return &node{entries: map[string]*node{}, syncedEntries: map[string]*node{}, history: map[string][]*node{}}
}

func newFakeDisk() *fakeDisk { return &fakeDisk{root: newDirectory()} }

// afterPowerCut returns the disk as the next boot finds it. With no chance,
// all that was not synced is gone. With chance, each name has any of the
// values it had since its directory was synced, and unsynced data is cut
// short or partly zero.
func (d *fakeDisk) afterPowerCut(chance *rand.Rand) *fakeDisk {
	d.mu.Lock()
	defer d.mu.Unlock()
	survivors := map[*node]*node{}
	var survive func(*node) *node
	survive = func(old *node) *node {
		if survivors[old] != nil {
			return survivors[old]
		}
		if old.entries == nil {
			data := old.syncedData
			if chance != nil && !slices.Equal(data, old.data) {
				data = tear(old.syncedData, old.data, chance)
			}
			survivors[old] = &node{data: data, syncedData: data, modified: old.modified}
			return survivors[old]
		}
		entries := maps.Clone(old.syncedEntries)
		for _, name := range slices.Sorted(maps.Keys(old.history)) {
			if values := old.history[name]; chance != nil && chance.IntN(len(values)+1) > 0 {
				entries[name] = values[chance.IntN(len(values))]
			}
		}
		dir := newDirectory()
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if entries[name] != nil {
				dir.entries[name] = survive(entries[name])
			}
		}
		dir.syncedEntries = maps.Clone(dir.entries)
		return dir
	}
	return &fakeDisk{root: survive(d.root)}
}

func tear(synced, written []byte, chance *rand.Rand) []byte {
	same := 0
	for same < min(len(synced), len(written)) && synced[same] == written[same] {
		same++
	}
	torn := slices.Clone(written[:same+chance.IntN(len(written)-same+1)])
	if chance.IntN(2) == 0 {
		clear(torn[same : same+chance.IntN(len(torn)-same+1)])
	}
	return torn
}

func (d *fakeDisk) find(path string) *node {
	if path == "/" {
		return d.root
	}
	if parent := d.find(filepath.Dir(path)); parent != nil {
		return parent.entries[filepath.Base(path)]
	}
	return nil
}

// point makes path name target, or nothing.
func (d *fakeDisk) point(path string, target *node) error {
	dir, name := d.find(filepath.Dir(path)), filepath.Base(path)
	if dir == nil {
		return syscall.ENOENT
	}
	dir.history[name] = append(dir.history[name], target)
	dir.entries[name] = target
	if target == nil {
		delete(dir.entries, name)
	}
	return nil
}

func (d *fakeDisk) create(path string, target *node) error {
	if d.find(path) != nil {
		return syscall.EEXIST
	}
	return d.point(path, target)
}

// change runs an operation under the lock, unless intercept fails it.
func (d *fakeDisk) change(operation, path string, run func() error) error {
	var err error
	if d.intercept != nil {
		err = d.intercept(operation, path)
	}
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		err = run()
	}
	if err != nil {
		return &fs.PathError{Op: operation, Path: path, Err: err}
	}
	return nil
}

// changeExisting is change for an operation on something that must exist.
func (d *fakeDisk) changeExisting(operation, path string, run func(*node) error) error {
	return d.change(operation, path, func() error {
		if found := d.find(path); found != nil {
			return run(found)
		}
		return syscall.ENOENT
	})
}

func (d *fakeDisk) Mkdir(dir string) error {
	return d.change("mkdir", dir, func() error { return d.create(dir, newDirectory()) })
}

func (d *fakeDisk) Link(from, to string) error {
	return d.changeExisting("link", from, func(file *node) error { return d.create(to, file) })
}

func (d *fakeDisk) Rename(from, to string) error {
	return d.changeExisting("rename", from, func(file *node) error {
		if err := d.point(to, file); err != nil {
			return err
		}
		return d.point(from, nil)
	})
}

func (d *fakeDisk) Remove(path string) error {
	return d.changeExisting("remove", path, func(found *node) error {
		if len(found.entries) > 0 {
			return syscall.ENOTEMPTY
		}
		return d.point(path, nil)
	})
}

func (d *fakeDisk) SyncDir(dir string) error {
	return d.changeExisting("syncdir", dir, func(found *node) error {
		found.syncedEntries = maps.Clone(found.entries)
		clear(found.history)
		return nil
	})
}

func (d *fakeDisk) List(dir string) ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if found := d.find(dir); found != nil {
		return slices.Sorted(maps.Keys(found.entries)), nil
	}
	return nil, syscall.ENOENT
}

func (d *fakeDisk) Stat(path string) (fs.FileInfo, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if found := d.find(path); found != nil {
		return fakeInfo{size: len(found.data), modified: found.modified}, nil
	}
	return nil, syscall.ENOENT
}

func (d *fakeDisk) OpenFile(path string, flag int) (File, error) {
	if flag&os.O_CREATE != 0 {
		err := d.change("create", path, func() error {
			if found := d.find(path); found != nil && flag&os.O_EXCL == 0 {
				if flag&os.O_TRUNC != 0 {
					found.data = nil
				}
				return nil
			}
			return d.create(path, &node{})
		})
		if err != nil {
			return nil, err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	found := d.find(path)
	if found == nil {
		return nil, syscall.ENOENT
	}
	d.filesOpened++
	d.openNow++
	return &fakeFile{d, found, path}, nil
}

type fakeFile struct {
	disk *fakeDisk
	node *node
	path string
}

// WriteAt writes half of the data even when it fails, as a disk that fills up does.
func (f *fakeFile) WriteAt(data []byte, offset int64) (int, error) {
	err := f.disk.change("write", f.path, func() error { return nil })
	if err != nil {
		data = data[:len(data)/2]
	}
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	grown := make([]byte, max(len(f.node.data), int(offset)+len(data)))
	copy(grown, f.node.data)
	copy(grown[offset:], data)
	f.node.data, f.node.modified = grown, time.Now()
	f.disk.written += len(data)
	return len(data), err
}

// Sync drops the unsynced data when it fails, as Linux may: a second try proves nothing.
func (f *fakeFile) Sync() error {
	err := f.disk.change("sync", f.path, func() error { return nil })
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	if err != nil {
		f.node.data = f.node.syncedData
	}
	f.node.syncedData = f.node.data
	return err
}

func (f *fakeFile) ReadAt(data []byte, offset int64) (int, error) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	n := copy(data, f.node.data[min(offset, int64(len(f.node.data))):])
	f.disk.bytesRead += n
	if n < len(data) {
		return n, io.EOF
	}
	return n, nil
}

func (f *fakeFile) Stat() (fs.FileInfo, error) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	return fakeInfo{size: len(f.node.data), modified: f.node.modified}, nil
}

func (f *fakeFile) Close() error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.disk.openNow--
	return nil
}

type fakeInfo struct {
	fs.FileInfo
	size     int
	modified time.Time
}

func (i fakeInfo) Size() int64        { return int64(i.size) }
func (i fakeInfo) ModTime() time.Time { return i.modified }

// contents returns every file under dir by its path.
func (d *fakeDisk) contents(dir string) map[string][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	all := map[string][]byte{}
	d.eachFile(dir, func(path string, file *node) { all[path] = file.data })
	return all
}

// usage returns the bytes under dir, counting a file once however many names it has.
func (d *fakeDisk) usage(dir string) (total int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	seen := map[*node]bool{}
	d.eachFile(dir, func(_ string, file *node) {
		if !seen[file] {
			seen[file], total = true, total+len(file.data)
		}
	})
	return total
}

func (d *fakeDisk) eachFile(path string, visit func(string, *node)) {
	found := d.find(path)
	if found == nil {
		return
	}
	if found.entries == nil {
		visit(path, found)
	}
	for name := range found.entries {
		d.eachFile(filepath.Join(path, name), visit)
	}
}

// damage changes a file in place, under every name that it has.
func (d *fakeDisk) damage(path string, change func([]byte) []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	file := d.find(path)
	if file == nil {
		panic(fmt.Sprintf("there is no %s to damage", path))
	}
	file.data = change(slices.Clone(file.data))
	file.syncedData = file.data
}
