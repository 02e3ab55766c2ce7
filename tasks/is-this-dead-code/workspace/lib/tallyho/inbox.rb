module Tallyho
  class Inbox
    attr_reader :set_aside

    def initialize(matcher)
      @matcher = matcher
      @set_aside = []
    end

    # Files are called BANK-DATE.EXT. One bad file must not hold up the others.
    def receive(file_name, text)
      feed = Feeds.fetch(file_name[/\A[a-z]+/])
      return @set_aside << file_name unless feed.open

      Formats.parser_for(feed).parse(text).each { |payment| @matcher.apply(payment) }
    rescue StandardError
      @set_aside << file_name
    end
  end
end
