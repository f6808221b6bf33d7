package record

import "github.com/paidonce/paidonce/internal/money"

const (
	firstBlockSize = 4 << 10
	maxBlockSize   = 1 << 20
	// roomForRecord is enough for nearly every record. A longer one makes its block grow.
	roomForRecord = 1 << 10
)

// Block is a run of packed records.
type Block struct {
	Packed  []byte
	Records int
}

// Set collects records in packed form. It copies their strings, so a reader may reuse its buffers.
// The zero value is ready for use by one goroutine.
type Set struct {
	Blocks []Block
	// Totals counts what went through the methods that add one record.
	Totals Totals
}

// next returns the block that takes the next record, and counts that record.
func (s *Set) next(value money.Money) *Block {
	s.Totals = s.Totals.Add(value)
	block := s.room(roomForRecord)
	block.Records++
	return block
}

func (s *Set) room(need int) *Block {
	size := firstBlockSize
	if n := len(s.Blocks); n > 0 {
		last := &s.Blocks[n-1]
		if cap(last.Packed)-len(last.Packed) >= need {
			return last
		}
		size = min(2*cap(last.Packed), maxBlockSize)
	}
	s.Blocks = append(s.Blocks, Block{Packed: make([]byte, 0, max(size, need))})
	return &s.Blocks[len(s.Blocks)-1]
}

// AddIntent adds a copy of r.
func (s *Set) AddIntent(r *Intent) { b := s.next(r.Amount); b.Packed = r.Pack(b.Packed) }

// AddAttempt adds a copy of r.
func (s *Set) AddAttempt(r *Attempt) { b := s.next(r.Amount); b.Packed = r.Pack(b.Packed) }

// AddSending adds a copy of r.
func (s *Set) AddSending(r *Sending) { b := s.next(money.Money{}); b.Packed = r.Pack(b.Packed) }

// AddEntry adds a copy of r.
func (s *Set) AddEntry(r *Entry) { b := s.next(r.Value()); b.Packed = r.Pack(b.Packed) }

// AddLine adds a copy of r.
func (s *Set) AddLine(r *Line) { b := s.next(r.Gross); b.Packed = r.Pack(b.Packed) }

// AddPacked adds a copy of records that were packed earlier, after checking that they unpack.
func (s *Set) AddPacked(packed []byte) (err error) {
	defer func() {
		if recover() != nil {
			err = ErrDamaged
		}
	}()
	var rows Rows
	records := 0
	for rest := packed; len(rest) > 0; records++ {
		rows.Reset()
		_, length := rows.UnpackOne(rest)
		rest = rest[length:]
	}
	block := s.room(len(packed))
	block.Packed, block.Records = append(block.Packed, packed...), block.Records+records
	return nil
}

// Unpack returns the records of some blocks in plain form, which takes several times the memory.
func Unpack(blocks ...Block) Rows {
	var rows Rows
	for _, block := range blocks {
		for rest := block.Packed; len(rest) > 0; {
			_, length := rows.UnpackOne(rest)
			rest = rest[length:]
		}
	}
	return rows
}

// Reading is what a reader made of one source. It has no blocks unless the source is usable.
type Reading struct {
	Source Source
	Blocks []Block
}
