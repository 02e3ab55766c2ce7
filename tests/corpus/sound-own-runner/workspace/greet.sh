echo Hello, $1
