module Tallyho
  module Parsers
    class Base
      def initialize(feed)
        @feed = feed
      end

      private

      def payment(reference, amount) = Payment.new(reference.strip, Amount.cents(amount, @feed.decimal))
    end
  end
end
