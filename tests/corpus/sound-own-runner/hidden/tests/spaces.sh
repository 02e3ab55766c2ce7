[ "$(bash greet.sh 'A  B')" = 'Hello, A  B' ]
