exports.rank = (scores) => [...scores].sort();
