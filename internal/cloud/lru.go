package cloud

import (
	"sync"

	"k8s.io/utils/lru"
)

// lruCache keeps the values that were last asked for, up to a number. It is safe for concurrent use.
type lruCache[Key comparable, Value any] struct {
	mutex  sync.Mutex
	values *lru.Cache
}

func newLRUCache[Key comparable, Value any](size int) *lruCache[Key, Value] {
	return &lruCache[Key, Value]{values: lru.New(size)}
}

// get builds the value if there is none. Callers that come together get the same one.
func (c *lruCache[Key, Value]) get(key Key, build func() Value) Value {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if found, ok := c.values.Get(key); ok {
		return found.(Value)
	}
	value := build()
	c.values.Add(key, value)
	return value
}
