def word_count(text)
  text.split(/ /).size
end
