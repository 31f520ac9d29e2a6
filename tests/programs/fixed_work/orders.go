// A fixed amount of ordinary work: JSON, sorting and maps.
package main

import (
	"encoding/json"
	"fmt"
	"sort"
)

type order struct {
	Name  string
	Price int
}

func makeOrders(round int) []order {
	orders := make([]order, 2000)
	for i := range orders {
		orders[i] = order{fmt.Sprintf("item-%d", (i*7919+round)%500), i * 31 % 1000}
	}
	return orders
}

func total(text []byte) int {
	var orders []order
	if err := json.Unmarshal(text, &orders); err != nil {
		panic(err)
	}
	sort.Slice(orders, func(a, b int) bool { return orders[a].Price < orders[b].Price })
	byName := map[string]int{}
	for _, o := range orders {
		byName[o.Name] += o.Price
	}
	return len(byName)
}

func main() {
	sum := 0
	for round := 0; round < 80; round++ {
		text, _ := json.Marshal(makeOrders(round))
		sum += total(text)
	}
	fmt.Println(sum)
}
