total += probe(total);
