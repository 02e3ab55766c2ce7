def leap?(year)
  (year % 4).zero?
end
