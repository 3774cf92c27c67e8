package catalogue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"facefold/internal/atomicfile"
	"facefold/internal/cache"
)

// databaseName must change with the schema, the checksum or the layout of a segment.
const databaseName = "entries-1.sqlite"

const schema = `
CREATE TABLE IF NOT EXISTS entries (
	recipe INTEGER, folder TEXT, name TEXT,
	stamp INTEGER, digest BLOB, facts BLOB,
	segment TEXT, first_row INTEGER, row_count INTEGER, checksum INTEGER,
	faces INTEGER,
	PRIMARY KEY (recipe, folder, name)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_digest ON entries (digest)`

// The rollback journal works on network disks, where the write-ahead log does not. Nothing waits for the
// disk, since a crash costs only time. Deleted rows are overwritten, so that what is forgotten is gone.
const pragmas = "_pragma=busy_timeout(15000)&_pragma=synchronous(off)&_pragma=secure_delete(on)&_txlock=immediate"

// database is the catalogue's SQLite file. Goroutines may share it.
type database struct {
	mutex sync.Mutex
	db    *sql.DB
	// turnsAt is the file's path if processes take turns at it, in place of SQLite's locks.
	turnsAt string
	// failure is set once the file cannot be used, so that a run waits for a lock only once.
	failure error
}

// use runs some statements. It makes a damaged file anew, and runs them again.
func (d *database) use(work func(*sql.DB) error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.failure != nil {
		return d.failure
	}
	err := d.try(work)
	if isDamage(err) {
		if err = d.discard(); err == nil {
			err = d.try(work)
		}
	}
	if !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		d.failure = err
	}
	return err
}

func (d *database) try(work func(*sql.DB) error) error {
	if d.db == nil {
		if err := d.open(); err != nil {
			return err
		}
	}
	return d.inTurn(func() error { return work(d.db) })
}

// isOnSMB is a variable so that a test can stand in for a share.
var isOnSMB = atomicfile.IsOnSMB

// inTurn does some work while other processes wait, where SQLite cannot see to that.
// SQLite turns a shared lock into an exclusive one before it writes. On an SMB share the first is in the second's way.
func (d *database) inTurn(work func() error) error {
	if d.turnsAt == "" {
		return work()
	}
	const patience = 15 * time.Second // as in the pragmas
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	unlock, err := atomicfile.Lock(ctx, d.turnsAt)
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("another process keeps the catalogue locked")
	} else if err != nil {
		return err
	}
	defer unlock()
	return work()
}

func (d *database) open() error {
	path, err := cache.Catalogue.Path(databaseName)
	if err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := cache.MakeFolder(path); err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: pragmas}
	if isOnSMB(filepath.Dir(path)) {
		address.RawQuery += "&nolock=1"
		d.turnsAt = path
	}
	if d.db, err = sql.Open("sqlite", address.String()); err != nil {
		return err
	}
	d.db.SetMaxOpenConns(1)
	return d.inTurn(func() error {
		_, err := d.db.Exec(schema)
		return err
	})
}

// isDamage also counts a schema or a value that is not ours.
func isDamage(err error) bool {
	const primaryCode = 0xff
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		damage := []int{sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}
		return slices.Contains(damage, failure.Code()&primaryCode)
	}
	return errors.Is(err, errDamaged)
}

// discard removes the file, and the segments that only it could explain.
func (d *database) discard() error {
	d.close()
	path, err := cache.Catalogue.Path(databaseName)
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-journal")); err != nil {
		return err
	}
	_ = removeSegments(finishedSegments()) // what stays is removed later
	return nil
}

func (d *database) close() {
	if d.db != nil {
		_ = d.db.Close() // every change has been committed
		d.db = nil
	}
}

// transact commits what change does, or nothing.
func (d *database) transact(change func(*sql.Tx) error) error {
	return d.use(func(db *sql.DB) error {
		tx, err := db.Begin()
		if err != nil {
			return err
		}
		if err := change(tx); err != nil {
			_ = tx.Rollback()
			return err
		}
		return tx.Commit()
	})
}

// each runs a query, and calls visit after it has put each row in the targets.
func (d *database) each(ctx context.Context, query string, args, targets []any, visit func()) error {
	return d.use(func(db *sql.DB) error {
		rows, err := db.Query(query, args...) // a context here would cost a goroutine, and a lock for each row
		if err != nil {
			return err
		}
		defer rows.Close()
		for ctx.Err() == nil && rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return errDamaged
			}
			visit()
		}
		return cmp.Or(ctx.Err(), rows.Err())
	})
}
