// A fixed amount of ordinary work: JSON, sorting and maps.
function makeOrders(round) {
	return Array.from({ length: 2000 }, (_, i) => ({
		name: `item-${(i * 7919 + round) % 500}`,
		price: (i * 31) % 1000,
	}));
}

function total(text) {
	const byName = new Map();
	for (const { name, price } of JSON.parse(text).sort((a, b) => a.price - b.price))
		byName.set(name, (byName.get(name) ?? 0) + price);
	return byName.size;
}

let sum = 0;
for (let round = 0; round < 100; round++) sum += total(JSON.stringify(makeOrders(round)));
console.log(sum);
